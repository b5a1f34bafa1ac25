// What a message is not independent of: its case, its conversation, or the trials of its row. Null if it stands alone.
coalesce(#2.case, #2.conversation, CASE WHEN coalesce(#2.meta_trial, #2.meta_epoch) IS NOT NULL THEN #2.source_id END)
