"""What the functions return, and how it prints. No method is defined here."""
