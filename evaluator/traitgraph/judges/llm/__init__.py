"""What every language-model judge shares: the prompt, the answer's schema and parsing, prices and estimates."""
