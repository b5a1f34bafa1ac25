// Each node has its everyday label and a Tg one. Keys and statements use the Tg label, so that
// other people's Agent or Run nodes in the same database are neither constrained nor touched.
CREATE CONSTRAINT tg_evaluation IF NOT EXISTS FOR (n:TgEvaluation) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT tg_agent IF NOT EXISTS FOR (n:TgAgent) REQUIRE n.name IS UNIQUE;
CREATE CONSTRAINT tg_run IF NOT EXISTS FOR (n:TgRun) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT tg_rubric IF NOT EXISTS FOR (n:TgRubric) REQUIRE n.name IS UNIQUE;
CREATE CONSTRAINT tg_rubric_version IF NOT EXISTS FOR (n:TgRubricVersion) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT tg_dimension IF NOT EXISTS FOR (n:TgDimension) REQUIRE n.name IS UNIQUE;
CREATE CONSTRAINT tg_trait IF NOT EXISTS FOR (n:TgTrait) REQUIRE n.name IS UNIQUE;
CREATE CONSTRAINT tg_indicator IF NOT EXISTS FOR (n:TgIndicator) REQUIRE (n.trait, n.id) IS UNIQUE;
CREATE CONSTRAINT tg_batch IF NOT EXISTS FOR (n:TgBatch) REQUIRE n.nonce IS UNIQUE;
MERGE (s:TgStore) ON CREATE SET s.id = randomUUID(), s.created_at = datetime();
