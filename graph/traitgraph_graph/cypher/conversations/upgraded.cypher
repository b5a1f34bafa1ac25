// Written last, so that an upgrade that was cut short is taken up again.
MATCH (s:TgStore) REMOVE s:TgUnsettled
