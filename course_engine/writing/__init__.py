"""Write reports as text, HTML, Word and LaTeX files."""
