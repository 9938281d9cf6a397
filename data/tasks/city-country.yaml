format: 1
title: The country of a city
family: facts
source: Written for modcirc. The corrupted prompt has a city in another country.
dataset: city-country.csv
pairs: {column: split}
