// A turn whose message has been deleted meanwhile is gone, and stays so.
UNWIND $rows AS row
MATCH (r:TgReplay {id: row.id})
SET r += row.properties,
  r.judged_as = coalesce(r.judged_as, []) + [hash IN row.judged_as WHERE NOT hash IN coalesce(r.judged_as, [])]
