/** A script that prints all that a folder holds, so that two can be compared. */
export const LISTING =
  "find . -mindepth 1 -printf '%p %y %m %n %l\\n' | sort; cat $(find . -type f | sort) | od -An -tx1";
