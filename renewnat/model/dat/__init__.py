"""DA-Transformer (Huang et al., 2022).

The draft is a graph of L vertices. Each predicts a word, and a transition to any later vertex. A
sentence is a path from the first vertex to the last. Those two stand for its ends, and write
nothing.
"""
