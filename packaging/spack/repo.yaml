repo:
  namespace: ibc
