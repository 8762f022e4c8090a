"""The figures and widgets of each lesson, which keep plotting code out of the notebooks."""
