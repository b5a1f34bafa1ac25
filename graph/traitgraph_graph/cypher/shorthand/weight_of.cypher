// How many messages a scored one stands for on a measure, by its `sample_part`: 20 if a twentieth of that part has it.
coalesce($weights[#2.name][#1], 1.0)
