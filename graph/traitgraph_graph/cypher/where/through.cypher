// A condition on `e`: a limit, for statements that aggregate. Messages are taken in the order of their ids.
e.id <= $through
