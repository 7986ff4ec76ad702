"""CTC (Libovický and Helcl, 2018), glancing at the best alignment (Gu and Kong, 2021).

The draft has L = upsampling x S positions. Each is blank with a probability of its own, and else
a word. Merging repeats and then dropping blanks gives the sentence.
"""
