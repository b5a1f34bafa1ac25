"""The loop around a rubric edit: status, try, diff, undo, and the rubric's own cases."""
