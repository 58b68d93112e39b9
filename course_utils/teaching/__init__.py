"""What a lesson shows and asks: sliders, checked claims, exercises and quizzes."""
