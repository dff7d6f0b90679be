"""What all findings are worded and laid out with: outcomes, figures, text blocks and HTML."""
