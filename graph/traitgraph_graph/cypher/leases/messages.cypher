// The messages that a lease claims. Null stands for all of them.
MATCH (l:TgLease {token: $token})
RETURN l.messages AS messages
