version: "3.1"

nlu:
- intent: greet
  examples: |
    - hey
    - good afternoon
    - good evening

- intent: goodbye
  examples: |
    - goodbye
    - I have to go
    - so long

- intent: thanks
  examples: |
    - thank you
    - much appreciated
    - thanks for your help

- intent: affirm
  examples: |
    - yes please
    - please do
    - that's right

- intent: deny
  examples: |
    - no
    - nope
    - no, cancel that

- intent: inform
  examples: |
    - it's the [brakes](part)
    - [monday](day)
    - a [city](bike_type) bike
    - a [cargo](bike_type) bike please
    - [R1042](ticket)
    - sorry, it's [R2210](ticket)

- intent: book_repair
  examples: |
    - can you repair my bike
    - my [brakes](part) are broken
    - I need my [gears](part) repaired

- intent: check_repair
  examples: |
    - is repair [R1042](ticket) done
    - is my bike ready, ticket [R2210](ticket)
    - can I collect [R3391](ticket) yet

- intent: rent_bike
  examples: |
    - can I hire a bike
    - hire a [city](bike_type) bike
    - how much to hire an [electric](bike_type) bike
    - can I rent an [e-bike]{"entity": "bike_type", "value": "electric"}

- intent: complain
  examples: |
    - you scratched my frame
    - I was overcharged
    - I am very disappointed

- intent: faq/hours
  examples: |
    - what time do you close
    - is the shop open today
    - opening times

- intent: faq/address
  examples: |
    - which street are you on
    - where do I bring the bike

- intent: faq/warranty
  examples: |
    - is there a warranty
    - how long is the guarantee
    - tell me about the warranty

- intent: bot_challenge
  examples: |
    - are you a bot
    - who am I talking to

- synonym: electric
  examples: |
    - e-bike

- regex: ticket
  examples: |
    - R\d{4}
