// The server's clock, by which samples are dated too.
RETURN datetime.realtime() AS now
