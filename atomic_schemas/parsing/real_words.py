"""Words that are found in keys, and that lie one edit from another word.

A key spelled like one of these means what it says, so it is never taken for a typo. A whole dictionary would do
worse: it also holds words such as "summery" and "massage", which in a key are slips.
"""

_WORDS = """
accent accept access adapt addition adept adopt advice advise affect alert alias alter amount angel angle area arena
author back bake ball band bank base batch bath beat bell belt best bill bind bird bold bond book boot born bound brain
branch brand bread break buff build built bulk bull buyer cable cage call calm camp card care cargo cart case cash cast
casual causal cause cell cent chain chair chance change channel chapter char charge chart charter chat check chunk city
claim clam class clean clear click client clock clone close cloth cloud coach coast coat code coin cold colon color
column command comment commit commute complaint complement compliant compliment compose compost compute cone confirm
conform consent contact content contest context contract contrast convent convert cook cool copy cord core corn cost
count counter country county coupon course court cover crash create created creator crop crow crowd cure curse cursor
curve dairy dare dart dash data date dead deal dear debit debt debut deck decree defect degree delay deliver delivery
delta dept depth desert design desk dessert detect diary diet dimension discount disk dock does done door dose draft
drift drive driver drop drug dual duel edge edit eight elect entity entry error event exact exit expect expert expire
expiry export extend extent face fact factor factory fail fair fall fare farm fast fate fault feat feature feed feel
fees feet field file fill filler film filter final find fine fire firm first flag flat flaw flight float floor flour
flow fold folder font food foot force fork form formal format found frame from fuel full fund gain game gate gender gift
goal gold good grade grain grant graph grid gross group guess guest guide hall hand hard hash head header heal health
heap heart heat heater height help hide hint hold hole home hook hope horse host hostel hotel hour house idea ideal idle
impact import inject input intend intent intern internal internet interval invoice item join joint keys kind king label
lack lake land lane last late later layer lead leader leaf leak lean learn lease least leave left legal lend lens letter
level lever life lift light like limb lime limit line liner link lint list live load loan local locale lock logic login
logo long look loop lose loss lost love lower made mail main major make maker male mall manage manager mark marker
market mask mass master match math matter mayor meal mean meat medal media median medium meet memo menu message meta
metal meter metric mile milk mind mine minor minute miss mobile modal mode model module mole money monkey month mood
moon moral morale more mount mouse mouth move movie must name nest next nice night node noise none norm north nose note
notice null offer office officer older open order other outer owned owner pace pack packet page paid pain paint pair
pane panel paper parent park parse parser part party pass past paste patch patent path patient pause payee payer peak
peer person personal personnel phase phone photo phrase pick piece pine ping pipe pitch place plain plan plane planet
plant plate play player plot plug plus pocket point police policy poll pool port pose post poster power precious
precision present preset press previous price pride prime principal principle print prior prize probe produce producer
product profile profit project prompt proof property protect provide provider pull pulse push qualify quality quantity
query quest quiet quit quite quota quote race rack radio rage rain raise range rank rare rate rating ratio ration reach
react read reader ready real reason receipt receive receiver recipe record reference region relay release remote remove
rent replay reply report request require reserve reset resolve resort response rest result retail retain retry return
reveal reverse review reward rice ride right ring rise risk river road rock role roll roof room root rose round route
router rule ruler safe salary sale salt same sample save scale scan scene scent schema scheme scope score scorer screen
script seal search season seat second secret section sector seed select sell seller send sender sense sensor sent serial
series serve server service session settle sever severe shade shape shard share sheet shelf shell shift ship shirt shop
shore short shot show side sign signal simple since single sink site size skill skin skip slice slide slot slow slug
snake socket sold sole solid song sore sort sound source south space spam span spare speak spec speed spend spent spice
split sport spot spring sprint stack staff stage stake stamp stand star start state statue status statute stay steam
steel stem step stick stock stone stop storage store storm story stream street stress strict strike string strip strong
study stuff style suit suite sum swap sweet sync table tail take talk tall tank tape target task taste team tear tell
temp term test text than theme then thread threat three tick ticker ticket tide tier tile time timer timing tire title
toll tone tool topic total tour tower town trace track tract trade trail train trait transfer tread tree trend trial
trick trim trip tropic truck true trunk trust tube tune turn type typo unique unit unite unity until update upper usage
used user valid value valve vary vector verb verse version view vote voter wage wait walk wall want ward warm warn waste
watch water wave weak wealth weather week weigh weight well wheel whether while white whole wide width wife wild will
wind wine wing winner winter wire wish with wood word work worker world worth write writer yard year zone
"""

REAL_WORDS = frozenset(_WORDS.split())
