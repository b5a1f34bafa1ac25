// The margin of a difference on a scale. One that is wider than the whole scale says nothing, and is left out.
CASE WHEN #1 <= #2.max - #2.min THEN #1 END
