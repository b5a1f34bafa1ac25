// A condition on `e`: written at this time or earlier. A message with no time does not pass.
e.created_at <= $until
