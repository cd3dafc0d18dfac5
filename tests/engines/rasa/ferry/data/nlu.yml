version: "3.1"
nlu:
  - intent: greet
    examples: |
      - hi
      - hello
      - hi there
      - hello there
      - good morning
  - intent: book
    examples: |
      - book a ferry
      - book a ticket
      - i want to book
      - a ticket please
      - book a trip
  - intent: inform
    examples: |
      - [Oslo](port)
      - [Kiel](port)
      - to [Oslo](port)
      - to [Kiel](port)
      - it is [Oslo](port)
  - intent: price
    examples: |
      - how much is it
      - how much
      - what is the price
      - the price please
      - what does it cost
  - intent: goodbye
    examples: |
      - bye
      - goodbye
      - bye now
      - see you
      - bye bye
  - lookup: port
    examples: |
      - Oslo
      - Kiel
