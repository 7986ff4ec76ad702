"""What is learnt from a training set: weights, the shortlist and the trigram model."""
