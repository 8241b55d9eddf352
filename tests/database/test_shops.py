"""The product exports of web shops."""

import pytest

SHOPIFY = """\
Handle,Title,Body (HTML),Vendor,Tags,Published,Option1 Name,Option1 Value,Option2 Name,\
Option2 Value,Variant SKU,Variant Inventory Tracker,Variant Inventory Qty,\
Variant Inventory Policy,Variant Price,Variant Compare At Price,Image Src,Cost per item,Status
mug,Mug,<style>p{}</style><p>Holds <b>tea</b> &amp; soup.</p>,Kiln,"gift, buy:acme",true,\
Size,Small,Colour,Red,M1,shopify,0,deny,9.00,12.00,https://example.com/1.jpg,3.10,active
mug,,,,,,,Large,,Red,M2,shopify,4,deny,11.00,,,3.90,
mug,,,,,,,Large,,Blue,M3,shopify,0,continue,11.00,,,3.90,
mug,,,,,,,,,,,,,,,,https://example.com/2.jpg,,
vase,Vase,,Wheel,,true,Color,Green,,,V1,,0,deny,30.00,,,9.00,active
card,Card,,Kiln,,true,Title,Default Title,,,C1,shopify,7,deny,2.50,,,0.40,active
jug,Jug,,Kiln,,true,Title,Default Title,,,J1,shopify,0,deny,18.00,,,6.00,active
urn,Urn,,Kiln,,true,Size,Small,,,U1,shopify,5,deny,80.00,,,20.00,draft
urn,,,,,,,Large,,,U2,shopify,5,deny,95.00,,,24.00,
"""
NEWER = {
    "Handle": "URL handle",
    "Body (HTML)": "Description",
    "Published": "Published on online store",
    "Variant Inventory Tracker": "Inventory tracker",
    "Variant Inventory Qty": "Inventory quantity",
    "Variant Inventory Policy": "Continue selling when out of stock",
    "Variant Compare At Price": "Compare-at price",
    "Variant ": "",
    " Name": " name",
    " Value": " value",
}
WOOCOMMERCE = """\
ID,Type,SKU,Name,Published,Visibility in catalog,Date sale price ends,In stock?,Purchase note,\
Sale price,Regular price,Categories,Parent,Attribute 1 name,Attribute 1 value(s),\
Attribute 1 visible,Attribute 2 name,Attribute 2 value(s),Attribute 2 visible,Meta: _cost
1,variable,MUG,Mug,1,visible,,1,,,,Kitchen > Cups,,Color,"Red, Blue",1,Size,"Small, Large",1,
2,variation,M-R,Mug - Red,1,visible,,1,,8,9,,MUG,Color,Red,,Size,,,3
3,variation,M-B,"Mug - Blue, Small",1,visible,2020-01-31,backorder,,7,10,,id:1,\
Color,Blue,,Size,Small,,3
4,variation,M-X,"Mug - Blue, Large",1,visible,,0,,,11,,MUG,Color,Blue,,Size,Large,,3
5,simple,VASE,Vase,1,visible,,1,Thanks,,30,Decor,,Color,Green,1,Factory,Acme,0,9
6,simple,JUG,Jug,1,visible,,0,,,18,Decor,,,,,,,,6
7,variable,URN,Urn,-1,visible,,1,,,,Decor,,Size,Small,1,,,,
8,variation,U-S,Urn - Small,1,visible,,1,,,80,,URN,Size,Small,,,,,20
9,simple,PIN,Pin,1,hidden,,1,,,1,Decor,,,,,,,,
10,grouped,SET,Set,1,visible,,1,,,,Decor,,,,,,,,
"""


def cells(catalogue, *names):
    return [tuple(catalogue.row(row)[name] for name in names) for row in range(len(catalogue))]


@pytest.mark.parametrize(
    "renamed", [{}, NEWER, {"Variant Price": "Variant Price ($)"}], ids=["older", "newer", "unit"]
)
def test_shopify(read, renamed):
    header, rows = SHOPIFY.split("\n", 1)
    for old, new in renamed.items():
        header = header.replace(old, new)
    catalogue = read(f"{header}\n{rows}")
    assert cells(catalogue, "Title", "Vendor", "Size", "Color", catalogue.price) == [
        ("Mug", "Kiln", "Large", "Red", "11.00"),
        ("Mug", "Kiln", "Large", "Blue", "11.00"),
        ("Vase", "Wheel", "", "Green", "30.00"),
        ("Card", "Kiln", "", "", "2.50"),
    ]
    assert (catalogue.options, catalogue.products.tolist()) == (("Size", "Color"), [0, 0, 1, 2])
    assert catalogue.unavailable == ("Jug",)
    assert list(catalogue.identifiers(1).values()) == ["M3", "mug"]
    said = {column.label: column.cell(0) for column in catalogue.columns.values()}
    assert said == {
        "name": "Mug", "description": "Holds tea & soup.", "brand": "Kiln", "tags": "gift",
        "price": "11.00", "size": "Large", "color": "Red",
    }  # fmt: skip


def test_woocommerce(read):
    catalogue = read(WOOCOMMERCE)
    assert list(catalogue.columns) == ["Name", "Regular price", "Categories", "Color", "Size"]
    assert cells(catalogue, *catalogue.columns) == [
        ("Mug", "8", "Cups", "Red", "Small"),
        ("Mug", "8", "Cups", "Red", "Large"),
        ("Mug", "10", "Cups", "Blue", "Small"),
        ("Vase", "30", "Decor", "Green", ""),
    ]
    assert (catalogue.options, catalogue.products.tolist()) == (("Color", "Size"), [0, 0, 0, 1])
    assert catalogue.unavailable == ("Jug",)
    assert catalogue.identifiers(2) == {"ID": "3", "SKU": "M-B"}
    assert len({catalogue.key(row) for row in range(4)}) == 4


def test_a_translated_woocommerce_export_is_refused(read):
    translated = WOOCOMMERCE.replace("Type", "Typ").replace("Regular price", "Regulärer Preis")
    with pytest.raises(ValueError, match="headers are not in English"):
        read(translated)


def test_any_table_may_name_its_options_in_cells(kayaks):
    more = {"Option 1 Name": ["Hull", "Hull", "Seat", ""], "Option 1 Value": [*"abc", ""]}
    assert cells(kayaks(more), "Hull", "Seat") == [("a", ""), ("b", ""), ("", "c"), ("", "")]


def test_a_row_with_no_name_and_no_price_is_not_offered(kayaks):
    catalogue = kayaks({"Name": ["Gull", "", "", "Skua"], "Price": [5, "", 7, ""]})
    assert (len(catalogue), catalogue.omissions.rows) == (3, {"no name and no price": 1})


WIX = """\
handleId,fieldType,name,collection,sku,price,surcharge,visible,discountMode,discountValue,\
inventory,cost,productOptionName1,productOptionType1,productOptionDescription1
p1,Product,Mug,Kitchen;Gifts,,10.0,,true,PERCENT,10.0,InStock,3,Color,COLOR,#f00:Red;#00f:Blue
p1,Variant,,,M-R,,,true,,,4,,,,#f00:Red
p1,Variant,,,M-B,,5.0,true,,,2,,,,#00f:Blue
p1,Variant,,,M-G,,5.0,true,,,0,,,,#0f0:Green
p2,Product,Vase,Decor,V,30.0,,true,AMOUNT,4.0,InStock,9,,,
p3,Product,Jug,Decor,J,18.0,,true,PERCENT,0.0,OutOfStock,6,,,
p4,Product,Urn,Decor,,80.0,,false,PERCENT,0.0,InStock,20,Color,COLOR,#f00:Red
p4,Variant,,,U-R,,,true,,,5,,,,#f00:Red
p5,Product,Pin,Gifts,P,2.5,,true,PERCENT,0.0,InStock,1,,,
"""
SQUARE = """\
Token,Item Name,Customer-facing Name,Variation Name,SKU,Categories,Price,Archived,\
Default Unit Cost,Current Quantity Leeds,Stock Alert Count Leeds,Modifier Set - Milk
T1,Latte,,Small,,Drinks > Hot,3.00,N,0.40,,,Y
T2,Latte,,Large,,Drinks > Hot,4.00,N,0.55,,,Y
T3,SCN-PLN,Scone,Regular,,Food,2.50,N,0.30,6,0,N
T4,Tart,,Regular,,Food,3.50,N,0.90,0,2,N
T5,Bun,,Regular,,Food,2.00,Y,0.20,9,2,N
"""


def test_wix_prices_take_in_surcharges_and_discounts(read):
    catalogue = read(WIX)
    assert list(catalogue.columns) == ["name", "collection", "price", "Color"]
    assert cells(catalogue, "name", "Color", "price") == [
        ("Mug", "Red", "9.00"),
        ("Mug", "Blue", "13.50"),
        ("Vase", "", "26.00"),
        ("Pin", "", "2.5"),
    ]
    assert catalogue.options == ("Color",)
    assert catalogue.unavailable == ("Jug",)


def test_a_wix_product_without_variant_rows_comes_in_all_its_options(read):
    catalogue = read(
        "handleId,fieldType,name,price,productOptionName1,productOptionDescription1,"
        "productOptionName2,productOptionDescription2\n"
        'p1,Product,Tee,9,Color,"rgb(0, 0, 0):Black;red:Red",Size,S;M\n'
        "p2,Product,Pin,2,,,,\n"
    )
    assert cells(catalogue, "name", "Color", "Size") == [
        ("Tee", "Black", "S"),
        ("Tee", "Black", "M"),
        ("Tee", "Red", "S"),
        ("Tee", "Red", "M"),
        ("Pin", "", ""),
    ]
    assert catalogue.options == ("Color", "Size")


def test_wix_options_are_found_whatever_the_case_of_their_headers(read):
    header, _, rows = WIX.partition("\n")
    assert read(f"{header.upper()}\n{rows}").options == ("Color",)


def test_a_wix_variant_without_its_product_is_refused(read):
    with pytest.raises(ValueError, match="row 1 below the header is a variant of no product"):
        read(WIX.replace("p1,Product", "p1,Variant"))


def test_square_speaks_what_its_customers_see(read):
    catalogue = read(SQUARE)
    assert [tuple(catalogue.row(row).values()) for row in range(len(catalogue))] == [
        ("Latte", "Small", "Hot", "3.00"),
        ("Latte", "Large", "Hot", "4.00"),
        ("Scone", "", "Food", "2.50"),
    ]
    assert catalogue.options == ("Variation Name",)
    assert catalogue.identifiers(2) == {"Token": "T3"}


def test_a_till_with_handles_and_branches_is_read(kayaks):
    more = {
        "Handle": [*"abcd"],
        "Option 1 name": ["Hull"] * 4,
        "Option 1 value": [*"xyxy"],
        "Available for sale [Quay]": [*"YNYY"],
        "In stock [Quay]": ["2.000", "5.000", "-1.000", ""],
    }
    assert cells(kayaks(more), "Hull") == [("x",), ("y",)]


def test_a_modifier_is_not_offered_by_itself(kayaks):
    assert len(kayaks({"Modifier": ["No", "Yes", "No", "No"]})) == 3


def test_woocommerce_attributes_of_single_products_and_tags_for_apps_are_dropped(read):
    header = "ID,Type,Name,Regular price,Tags,Attribute 1 name,Attribute 1 value(s)\n"
    rows = [f'{n},simple,Mug {n},{n + 1},"gift, supplier:acme",Own {n},x\n' for n in range(600)]
    catalogue = read(header + "".join(rows))
    assert catalogue.row(0) == {"Name": "Mug 0", "Regular price": "1", "Tags": "gift"}


def test_a_woocommerce_weight_of_nothing_is_no_weight(read):
    rows = [
        f"{n},simple,Mug {n},{n + 1},{weight}\n" for n, weight in enumerate(["0.00", "0.5", "10"])
    ]
    catalogue = read("ID,Type,Name,Regular price,Weight (kg)\n" + "".join(rows))
    assert cells(catalogue, "Weight (kg)") == [("",), ("0.5",), ("10",)]


BEDDING = """\
Handle,Title,Type,Option1 Name,Option1 Value,Variant Price,\
Fabric (product.metafields.shopify.fabric),Age group (product.metafields.shopify.age-group),\
Mill (product.metafields.custom.mill)
sheet,Sheet,Bedding,Size,King,40,brushed-cotton; linen,,Aden
sheet,,,,Queen,35,,,
duvet,Duvet,Bedding,Duvet Size,King,90,linen,adults,Brill
rug,Rug,Floor,Rug Size,Runner,60,wool,,Aden
fee,Gift wrap fee,app_hidden_product,Title,Default Title,3,,,
"""


def test_shopifys_standard_attributes_are_spoken_where_most_rows_have_them(read):
    catalogue = read(BEDDING)
    columns = {column.label: column for column in catalogue.columns.values()}
    assert set(columns["fabric"].values) == {"brushed cotton", "linen", "wool"}
    assert [name for name in catalogue.columns if "metafields" in name] == [columns["fabric"].name]


def test_options_that_differ_only_in_their_names_are_one(read):
    catalogue = read(BEDDING)
    assert catalogue.options == ("Size", "Rug Size")
    assert cells(catalogue, "Size")[:3] == [("King",), ("Queen",), ("King",)]


def test_a_product_that_an_app_hides_is_not_offered(read):
    catalogue = read(BEDDING)
    assert set(catalogue.columns["Title"].values) == {"Sheet", "Duvet", "Rug"}
    assert catalogue.unavailable == ()


def test_a_misspelt_option_joins_its_twin_and_no_option_rivals_the_price(read):
    catalogue = read(
        "Handle,Title,Option1 Name,Option1 Value,Variant Price\n"
        "cut,Cut,Length,Long,30\ncut,,,Short,20\ndye,Dye,Lenght,Long,60\n"
        "class,Class,Course Fee,£199,199\nclass,,,£399,399\n"
    )
    assert (catalogue.options, catalogue.price) == (("Length", "Course Fee"), "Variant Price")


def test_squares_codes_for_categories_are_not_spoken(read):
    catalogue = read(
        "Token,Item Name,Variation Name,Categories,Price\n"
        f"T1,Tea,Regular,Hot ({'A2' * 12}),2\nT2,Mocha,Regular,Hot ({'B7' * 12}),3\n"
        "T3,Bun,Regular,Food,1\n"
    )
    assert catalogue.columns["Categories"].values == ("Hot", "Food")


def test_woocommerces_weight_is_told_and_never_asked_for(read):
    rows = "".join(f"{n},simple,Part {n},1,visible,1,{n}.5,{n % 2 + 1}\n" for n in range(1, 30))
    header = "ID,Type,Name,Published,Visibility in catalog,In stock?,Weight (kg),Regular price\n"
    weight = read(header + rows).columns["Weight (kg)"]
    assert (weight.label, weight.role) == ("shipping weight", "filter")


def test_woocommerce_without_its_parent_column_joins_variations_by_name(read):
    catalogue = read(
        "ID,Type,Name,Regular price,Attribute 1 name,Attribute 1 value(s)\n"
        '1,variable,Atlas - Second Edition,,Cover,"Hard, Soft"\n'
        "2,variation,Atlas - Second Edition - Hard,30,Cover,Hard\n"
        "3,variation,Atlas - Second Edition - Soft,20,Cover,Soft\n"
        "4,simple,Diary,5,,\n"
    )
    assert cells(catalogue, "Name", "Cover", "Regular price") == [
        ("Atlas - Second Edition", "Hard", "30"),
        ("Atlas - Second Edition", "Soft", "20"),
        ("Diary", "", "5"),
    ]
