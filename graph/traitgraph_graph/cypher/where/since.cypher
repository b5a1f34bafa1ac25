// A condition on `e`: written at this time or later. A message with no time does not pass.
e.created_at >= $since
