// A run that was killed never gets here, and stays 'running'.
MATCH (r:TgRun {id: $id})
SET r.status = $status, r.ended_at = datetime.realtime()
