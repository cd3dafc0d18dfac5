version: "3.1"
nlu:
- intent: greet
  examples: |
    - hello
    - hello there
    - good morning
    - hi
- intent: travel
  examples: |
    - a train from [Bern]{"entity": "city", "role": "origin"} to [Rome]{"entity": "city", "role": "destination"}
    - a train from [Rome]{"entity": "city", "role": "origin"} to [Lyon]{"entity": "city", "role": "destination"}
    - go from [Lyon]{"entity": "city", "role": "origin"} to [Bern]{"entity": "city", "role": "destination"}
    - travel to [Graz]{"entity": "city", "role": "destination"} from [Turin]{"entity": "city", "role": "origin"}
- intent: check_ticket
  examples: |
    - check ticket [TK1234](ticket)
    - is ticket [TK9000](ticket) valid
    - look up ticket [TK0042](ticket)
    - find my ticket [TK7777](ticket) please
- regex: ticket
  examples: |
    - TK\d{4}
