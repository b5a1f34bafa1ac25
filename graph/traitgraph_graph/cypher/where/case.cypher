// A condition on `e`: it is of a trial of this case.
e.case = $case
