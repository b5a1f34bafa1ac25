"""From bytes to text and JSON values, whatever those then mean."""
