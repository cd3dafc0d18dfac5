version: "3.1"

nlu:
- intent: greet
  examples: |
    - hello
    - hi there
    - hey there

- intent: goodbye
  examples: |
    - see you
    - I have to go
    - talk to you later

- intent: thanks
  examples: |
    - thanks a lot
    - thank you very much
    - many thanks

- intent: affirm
  examples: |
    - yes
    - go ahead
    - sounds good

- intent: deny
  examples: |
    - no
    - forget it
    - no, cancel that

- intent: inform
  examples: |
    - the [chain](part)
    - [monday](day)
    - [saturday](day) would suit me
    - [city](bike_type)
    - [electric](bike_type)
    - the number is [R5530](ticket)

- intent: book_repair
  examples: |
    - book my bike in for a service
    - please repair my [wheel](part)
    - I need the [chain](part) replaced on [monday](day)

- intent: check_repair
  examples: |
    - any news on [R8127](ticket)
    - check ticket [R4406](ticket)
    - status of ticket [R1553](ticket) please

- intent: rent_bike
  examples: |
    - can I hire a bike
    - I need a bike for the weekend
    - I'd like to rent a [city](bike_type) bike
    - do you have a [cargo](bike_type) bike for rent

- intent: complain
  examples: |
    - it is worse than before
    - you scratched my frame
    - I was overcharged

- intent: faq/hours
  examples: |
    - what are your opening hours
    - is the shop open today
    - opening times

- intent: faq/address
  examples: |
    - where are you
    - what is your address

- intent: faq/warranty
  examples: |
    - are repairs under warranty
    - what if it breaks again
    - is the work guaranteed

- intent: bot_challenge
  examples: |
    - is this a robot
    - who am I talking to

- synonym: electric
  examples: |
    - e-bike

- regex: ticket
  examples: |
    - R\d{4}
