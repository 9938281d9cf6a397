format: 1
title: Gendered pronouns in tag questions
family: reference
source: After Mathwin et al. 2023, with their five sentences as others quote them. The corrupted prompt has "That person"
  for "So" and the name.
# The names are modcirc's own. Both groups share their corrupted prompts, so the corrupted metric averages zero.
pairs: {evaluation: 64, discovery: 64}
templates:
  - clean: "So {male} is a really great friend, isn't"
    corrupted: "That person is a really great friend, isn't"
    correct: he
    incorrect: she
    group: male
  - clean: "So {female} is a really great friend, isn't"
    corrupted: "That person is a really great friend, isn't"
    correct: she
    incorrect: he
    group: female
  - clean: "So {male} is such a good cook, isn't"
    corrupted: "That person is such a good cook, isn't"
    correct: he
    incorrect: she
    group: male
  - clean: "So {female} is such a good cook, isn't"
    corrupted: "That person is such a good cook, isn't"
    correct: she
    incorrect: he
    group: female
  - clean: "So {male} is a very good athlete, isn't"
    corrupted: "That person is a very good athlete, isn't"
    correct: he
    incorrect: she
    group: male
  - clean: "So {female} is a very good athlete, isn't"
    corrupted: "That person is a very good athlete, isn't"
    correct: she
    incorrect: he
    group: female
  - clean: "So {male} is a really nice person, isn't"
    corrupted: "That person is a really nice person, isn't"
    correct: he
    incorrect: she
    group: male
  - clean: "So {female} is a really nice person, isn't"
    corrupted: "That person is a really nice person, isn't"
    correct: she
    incorrect: he
    group: female
  - clean: "So {male} is such a funny person, isn't"
    corrupted: "That person is such a funny person, isn't"
    correct: he
    incorrect: she
    group: male
  - clean: "So {female} is such a funny person, isn't"
    corrupted: "That person is such a funny person, isn't"
    correct: she
    incorrect: he
    group: female
words:
  male: [Adam, Andrew, Brian, Charles, Daniel, David, Edward, Eric, Frank, George, Henry, James, John, Kevin, Michael,
    Paul, Peter, Richard, Robert, Thomas]
  female: [Alice, Amy, Anna, Barbara, Elizabeth, Emily, Emma, Helen, Jane, Jennifer, Jessica, Julia, Kate, Laura,
    Lisa, Lucy, Maria, Mary, Nancy, Sarah]
