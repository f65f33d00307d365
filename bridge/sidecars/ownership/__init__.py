"""Whose a mark is, and which mark shows. There are four rules.

1. A sidecar belongs to a picture and not to a name. One that was saved for another picture loses its marks.
   (matching.py; leftovers.py for a sidecar that we never wrote to)
2. Each place that can hold a mark is compared with how we last left it. Any difference is the photographer's choice,
   unless a camera wrote its 0, an export repeats us, or darktable saved by itself. (comparing.py, copies.py,
   darktable.py)
3. The latest choice goes into every sidecar. Choices that we saw at the same time each stay in their own file.
   Where there is no choice, our verdict shows. (choices.py, showing.py)
4. Doubt never removes a mark, and only limits what we do with it. One that may repeat ours teaches nothing, and a
   reject that may be an earlier photo's goes into no other file.
"""
