"""`replay`: puts stored points of conversations to a new version of the agent, and to the old one as a control."""
