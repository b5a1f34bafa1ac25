// Whether a migration, or a command that was cut short, has left work on the store or on some conversations.
RETURN EXISTS { (:TgUnsettled) } AS any, EXISTS { (:TgUnsettled:TgStore) } AS is_upgrading,
  COUNT { (:TgUnsettled) } AS marked
