"""Write text, pictures and documents: for a console, a notebook, Word and LaTeX."""
