"""What the report, the review app and the raters' pages share: one conversation view, its styles and its scripts."""
