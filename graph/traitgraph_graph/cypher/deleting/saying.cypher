// The messages that say one of some texts.
MATCH (e:TgEvaluation) WHERE e.content IN $texts
RETURN e.id AS id, e.content AS text
