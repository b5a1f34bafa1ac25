// What a reply is paired by. `PairKey` explains the parameters, and spells a gap's key in the same way.
CASE WHEN $by_case AND #2.case IS NOT NULL
  THEN coalesce(CASE WHEN #2.meta_epoch IS NOT NULL THEN toString(#2.meta_task) + '/' END, '') + #2.case
  ELSE CASE WHEN $by_case THEN 'no case: ' ELSE '' END + CASE
    WHEN $openings IS NOT NULL
      THEN coalesce($openings[coalesce(head([(whole:TgConversation)-[:HAS]->(#2) | whole.key]), '')], #2.prompt)
    WHEN $key = 'conversation' AND #2.conversation =~ '(?s).+~[0-9a-f]{6}' THEN left(#2.conversation, size(#2.conversation) - 7)
    ELSE toString(#2[$key]) END END
