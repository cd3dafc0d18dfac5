version: "3.1"

nlu:
- intent: greet
  examples: |
    - hello
    - hi
    - hey
    - hi there
    - good morning
    - good afternoon
    - good evening
    - hello, anyone there
    - hey there
    - morning

- intent: goodbye
  examples: |
    - bye
    - goodbye
    - see you
    - see you later
    - bye bye
    - that's all for now
    - have a good day, bye
    - I have to go
    - so long
    - talk to you later

- intent: thanks
  examples: |
    - thanks
    - thank you
    - thanks a lot
    - thank you very much
    - many thanks
    - cheers
    - great, thanks
    - much appreciated
    - thanks for your help
    - that was helpful

- intent: affirm
  examples: |
    - yes
    - yes please
    - yeah
    - yep
    - sure
    - ok
    - please do
    - go ahead
    - that's right
    - sounds good
    - yes, do it

- intent: deny
  examples: |
    - no
    - no thanks
    - nope
    - no thank you
    - not now
    - never mind
    - forget it
    - I'd rather not
    - don't do that
    - no, cancel that

- intent: inform
  examples: |
    - the [chain](part)
    - it's the [brakes](part)
    - the [gears](part)
    - my back [wheel](part)
    - [monday](day)
    - on [tuesday](day)
    - [friday](day) please
    - [saturday](day) would suit me
    - on [thursday](day) please
    - [city](bike_type)
    - a [city](bike_type) bike
    - an [electric](bike_type) one please
    - [electric](bike_type)
    - a [cargo](bike_type) bike please
    - the [cargo](bike_type) one
    - [R1042](ticket)
    - sorry, it's [R2210](ticket)
    - the number is [R5530](ticket)

- intent: book_repair
  examples: |
    - I want to book a repair
    - my bike needs fixing
    - can you repair my bike
    - book my bike in for a service
    - can you fix my [chain](part)
    - my [brakes](part) are broken
    - I need my [gears](part) repaired
    - please repair my [wheel](part)
    - fix the [saddle](part) please
    - I need a repair on [wednesday](day)
    - can you fix the [brakes](part) on [friday](day)
    - I need the [chain](part) replaced on [monday](day)

- intent: check_repair
  examples: |
    - is repair [R1042](ticket) done
    - is my bike ready, ticket [R2210](ticket)
    - what is the status of [R5530](ticket)
    - any news on [R8127](ticket)
    - check ticket [R4406](ticket)
    - has [R6075](ticket) been finished
    - can I collect [R3391](ticket) yet
    - how is repair [R7264](ticket) going
    - is it ready yet, the ticket is [R9180](ticket)
    - status of ticket [R1553](ticket) please

- intent: rent_bike
  examples: |
    - I want to rent a bike
    - can I hire a bike
    - do you rent out bikes
    - I need a bike for the weekend
    - I'd like to rent a [city](bike_type) bike
    - hire a [city](bike_type) bike
    - can I rent an [electric](bike_type) bike
    - how much to hire an [electric](bike_type) bike
    - can I rent an [e-bike]{"entity": "bike_type", "value": "electric"}
    - I'd like to hire a [cargo](bike_type) bike
    - do you have a [cargo](bike_type) bike for rent

- intent: complain
  examples: |
    - I want to complain
    - this is terrible service
    - I am not happy
    - your last repair was awful
    - it is worse than before
    - you scratched my frame
    - I have been waiting far too long
    - I was overcharged
    - this is not good enough
    - I am very disappointed

- intent: faq/hours
  examples: |
    - when are you open
    - what are your opening hours
    - what time do you close
    - are you open on sundays
    - when do you open in the morning
    - how late are you open
    - is the shop open today
    - opening times

- intent: faq/address
  examples: |
    - where are you
    - what is your address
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
    - are repairs under warranty
    - what does the warranty cover
    - what if it breaks again
    - is the work guaranteed
    - tell me about the warranty

- intent: bot_challenge
  examples: |
    - are you a bot
    - are you human
    - am I talking to a person
    - is this a robot
    - are you real
    - am I chatting with a machine
    - is this a real person
    - who am I talking to

- regex: ticket
  examples: |
    - R\d{4}
