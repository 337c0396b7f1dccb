"""The lessons' figures and widgets: one module for each lesson, in one style."""
