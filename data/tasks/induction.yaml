format: 1
title: Induction on repeated random words
family: in-context copying
source: After the repeated random tokens of Olsson et al. 2022 (arXiv 2209.11895).
# Ten random words, then the first six again. The incorrect answer is also in the prompt, so that copying any word
# that has been seen is not enough. The corrupted prompt has ten other words in place of the first copy.
clean: " {w1} {w2} {w3} {w4} {w5} {w6} {w7} {w8} {w9} {w10} {w1} {w2} {w3} {w4} {w5} {w6}"
corrupted: " {w11} {w12} {w13} {w14} {w15} {w16} {w17} {w18} {w19} {w20} {w1} {w2} {w3} {w4} {w5} {w6}"
correct: "{w7}"
incorrect: "{w10}"
pairs: {evaluation: 112, discovery: 256}
positions:
  A1: w6
  B: w7
# Each word is one token in GPT-2, Pythia and SmolLM2.
words:
  w: [apple, army, baby, ball, bank, bear, bed, bell, bird, boat, bone, bottle, box, brain, bread, bridge, brush, cake,
    camera, candle, car, castle, cat, chair, cheese, church, circle, city, clock, cloud, coat, coffee, coin, corn,
    cow, crown, cup, desk, doctor, dog, door, dragon, dream, drum, egg, engine, eye, farm, fence, field, finger,
    fire, fish, flag, floor, flower, forest, fork, fruit, garden, gate, ghost, glass, gold, grass, hammer, hat,
    heart, hill, honey, horse, island, jacket, judge, key, king, kitchen, knife, ladder, lake, lamp, leaf, lemon,
    letter, lion, map, milk, mirror, money, moon, mountain, mouse, needle, nest, nose, ocean, oil, onion, paper,
    pen, pepper, piano, pig, pipe, planet, plate, pocket, queen, rabbit, radio, rain, rice, ring, river, road,
    rock, roof, rope, salt, sand, sheep, shirt, shoe, silver, snake, snow, soap, soldier, song, spider, star,
    stone, storm, sugar, table, tiger, tooth, tower, train, tree, truck, valley, village, wall, water, wheel,
    window, winter, wolf]
