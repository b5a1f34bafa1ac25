// Where some messages' spans are, and what one service was last sent about them.
UNWIND $ids AS id
MATCH (e:TgEvaluation {id: id}) WHERE e.meta_trace_id IS NOT NULL AND e.meta_span_id IS NOT NULL
RETURN id, toString(e.meta_trace_id) AS trace_id, toString(e.meta_span_id) AS span_id,
  toString(e.meta_environment) AS environment, coalesce(coalesce(e.created_at, e.stored_at).epochSeconds, 0) AS seconds,
  e[$key] AS sent
