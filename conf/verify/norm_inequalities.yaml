# simstudy verify norms. The check runs at every combination of the lists.
size: [2, 12]
order: [1, 1.5, 2, 7]
data_sets: 25
seed: 1
