import pytest

from askwise.runtime.language import Language
from askwise.runtime.task import load

SHOP = '''\
name,maker,code,grade,finish,cover,wifi,tags,weight,rooms,price
Alpha One,O'Neil & Sons,007,E,Good,None,yes,red; blue,1.5 kg,1,€10.50
Bravo,Škoda,VS1,I,Very Good,Leather,no,blue,2 kg,2,€20
Charlie,<b>,007,A,Fair,None,yes,green; red,3 kg,3,€30
Delta,]]>,VS1,A+,Good,Cloth,no,red,1.5 kg,studio,€40
Echo,back\\slash,X9,E,Very Good,Leather,yes,green,2 kg,1,€50
Foxtrot,"The ""Best""",X9,I,Fair,Cloth,no,blue; green,3 kg,2,€60
Golf,C++,007,A,Good,None,yes,red; green,4 kg,3,€70
Hotel,C#,VS1,A+,Fair,Leather,no,blue,4 kg,4,€80
'''

FLATS = """\
address,bedrooms,rent,floor,furnished,parking,features,country,viewing time,viewing day,year
1 Mill Lane,1,£700,1st,Furnished,None,garden; lift,Italy,10:00,Mon,1990
2 Mill Lane,2,£950,2nd,Unfurnished,Garage,lift,France,14:00,Sat,2005
3 Park Row,3,£1400,Ground,Part furnished,Permit,gym; garden,Italy,18:30,Sat,2015
4 Park Row,2,£1650,2nd,Furnished,None,lift; gym; garden,Spain,19:00,Tue,2020
"""

TRIPS = """\
code,from,to,departure,arrival,duration,stops,on sale,crew,fare
AB1,London,Paris,06:10,08:30,1h 20m,0,yes,F,$90
AB2,Paris,Rome,13:00,17:35,4h 35m,1,no,M,$140
AB3,Rome,London,19:45,20:30,45m,2,no,F,$60
AB4,London,Rome,21:00,23:50,2h 50m,0,yes,M,$210
"""

WALKS = """\
name,departs,nights,grade,size,day,guided,pets allowed,discount,floor,duration,start,\
daily_rate,weekly_rate,net cost,height
Skye,2027-03-02,3,Easy,S,Mon,yes,yes,0%,1,0:45:00,09:00,£35,£175,£21,20-40cm
Alps,2027-05-12,7,Moderate,M,Wed,no,no,5%,2,1:30:00,14:00,£60,£300,£36,40-60cm
Camino,2027-06-10,10,Challenging,L,Thu,yes,on request,10%,3,1:15:00,16:30,£90,£450,£54,20-40cm
Lycia,2027-06-21,14,Strenuous,XL,Sat,no,yes,0%,2,1:00:00,14:00,£120,£600,£72,60-80cm
Skye,2028-01-05,7,Easy,M,Sun,yes,no,5%,1,0:30:00,19:00,£45,£225,£27,40-60cm
"""

BIKES = """\
name,make,type,colour,electric,width,accident,price
Wren,Alder,road,blue,yes,44 cm,None reported,$900
Heron,Alder,mountain,red,no,76 cm,At least 1 accident reported,$700
Otter,Birch,city,black,optional,58 cm,None reported,$500
Fox,Birch,road,red,no,42 cm,None reported,$1300
Hare,Cedar,mountain,blue,yes,78 cm,At least 1 accident reported,$1900
Lark,Cedar,city,black,no,62 cm,None reported,$400
"""

LETS = """\
name,host_name,area,guests,bedrooms,bathrooms,minimum_nights,last_review,rating,price
Bright loft,Anna,Old Town,2,1,1,1,2026-05-03,4.8,$90
The Best,Tom,Harbour,4,2,1,3,2026-08-21,4.1,$140
Garden house,Anna,Old Town,6,3,2,2,2025-05-30,4.5,$210
Quay view,Maria,Harbour,8,4,3,7,2026-10-02,3.9,$320
Attic room,Tom,Hillside,2,1,1,2,2026-02-14,4.6,$60
"""


@pytest.fixture(scope="session")
def tables(tmp_path_factory):
    """The built-in task, awkward values and five trades: each as (catalogue, task, language)."""
    path = tmp_path_factory.mktemp("language") / "things.csv"
    path.write_text(SHOP + SHOP.partition("\n")[2].replace("\n", "1\nOld ")[:-4], encoding="utf-8")
    slots = ["maker", "code", "grade", "finish", "cover", "wifi", "tags", "weight", "rooms"]
    loaded = {"computers": load(), "shop": load(path, slots)}
    trades = {"flats": FLATS, "trips": TRIPS, "walks": WALKS, "bikes": BIKES, "lets": LETS}
    for name, text in trades.items():
        (path := path.with_name(f"{name}.csv")).write_text(text, encoding="utf-8")
        loaded[name] = load(path)
    return {name: (*each, Language(*each)) for name, each in loaded.items()}
