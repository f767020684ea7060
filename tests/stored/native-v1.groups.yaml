# Each line is a name to show, and then the other spellings that count as it.
# To merge two names, move one into the other's brackets and delete its line.
# To split a spelling off, take it out of the brackets and give it a line of its own.
# To change an aspect's theme, move its line. Letter case and spaces do not matter.
version: 1
products:
  Nova 5: [N5]
themes:
  Power:
    battery: [电池]
