"""Gets answers from a judge and keeps them. `session.RunSession` is the way in for all paid work."""
