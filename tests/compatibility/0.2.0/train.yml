version: "3.1"

nlu:
- intent: greet
  examples: |
    - hi
    - hey
    - good morning
    - good afternoon
    - good evening
    - hello, anyone there
    - morning

- intent: goodbye
  examples: |
    - bye
    - goodbye
    - see you later
    - bye bye
    - that's all for now
    - have a good day, bye
    - so long
    - I have to go

- intent: thanks
  examples: |
    - thanks
    - thank you
    - cheers
    - great, thanks
    - much appreciated
    - thanks for your help
    - that was helpful

- intent: affirm
  examples: |
    - yes please
    - yeah
    - yep
    - sure
    - ok
    - please do
    - that's right
    - yes, do it

- intent: deny
  examples: |
    - no thanks
    - nope
    - no thank you
    - not now
    - never mind
    - I'd rather not
    - don't do that

- intent: inform
  examples: |
    - it's the [brakes](part)
    - the [gears](part)
    - my back [wheel](part)
    - on [tuesday](day)
    - [friday](day) please
    - on [thursday](day) please
    - a [city](bike_type) bike
    - an [electric](bike_type) one please
    - a [cargo](bike_type) bike please
    - the [cargo](bike_type) one
    - [R1042](ticket)
    - sorry, it's [R2210](ticket)

- intent: book_repair
  examples: |
    - I want to book a repair
    - my bike needs fixing
    - can you repair my bike
    - can you fix my [chain](part)
    - my [brakes](part) are broken
    - I need my [gears](part) repaired
    - fix the [saddle](part) please
    - I need a repair on [wednesday](day)
    - can you fix the [brakes](part) on [friday](day)

- intent: check_repair
  examples: |
    - is repair [R1042](ticket) done
    - is my bike ready, ticket [R2210](ticket)
    - what is the status of [R5530](ticket)
    - has [R6075](ticket) been finished
    - can I collect [R3391](ticket) yet
    - how is repair [R7264](ticket) going
    - is it ready yet, the ticket is [R9180](ticket)

- intent: rent_bike
  examples: |
    - I want to rent a bike
    - do you rent out bikes
    - hire a [city](bike_type) bike
    - can I rent an [electric](bike_type) bike
    - how much to hire an [electric](bike_type) bike
    - can I rent an [e-bike]{"entity": "bike_type", "value": "electric"}
    - I'd like to hire a [cargo](bike_type) bike

- intent: complain
  examples: |
    - I want to complain
    - this is terrible service
    - I am not happy
    - your last repair was awful
    - I have been waiting far too long
    - this is not good enough
    - I am very disappointed

- intent: faq/hours
  examples: |
    - when are you open
    - what time do you close
    - are you open on sundays
    - when do you open in the morning
    - how late are you open

- intent: faq/address
  examples: |
    - where is the shop
    - how do I get to you
    - which street are you on
    - where can I find you
    - give me directions
    - where do I bring the bike

- intent: faq/warranty
  examples: |
    - is there a warranty
    - do you guarantee your work
    - how long is the guarantee
    - what does the warranty cover
    - tell me about the warranty

- intent: bot_challenge
  examples: |
    - are you a bot
    - are you human
    - am I talking to a person
    - are you real
    - am I chatting with a machine
    - is this a real person

- synonym: electric
  examples: |
    - e-bike

- regex: ticket
  examples: |
    - R\d{4}
