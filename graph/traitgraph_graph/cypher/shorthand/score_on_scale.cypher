// A message's score if it is on today's scale, and else null.
CASE WHEN on_scale(#1, #2) THEN #1[#2.keys[0]] END
