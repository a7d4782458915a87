"""The size recursion: flows show how heavy bags must be, and a recursion what they then cost."""
