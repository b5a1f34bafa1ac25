// Why a database has failed. The system database answers this even when that one cannot. No name means the default one.
SHOW DATABASES YIELD name, home, statusMessage
WHERE (name = $name OR ($name IS NULL AND home)) AND statusMessage <> ''
RETURN statusMessage AS cause
