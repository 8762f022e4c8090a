"""Interactive activities between exercises: quizzes, traces, debugging and the drill."""
