"""WooCommerce products as WordPress's plugins export them."""

import pytest

from askwise.runtime.restock import restock

ALL_EXPORT = """\
ID,Title,Content,Post Type,Parent Product ID,Sku,Price,Regular Price,Sale Price,Stock Status,\
Attribute Name (pa_color),Attribute Value (pa_color),Attribute In Variations (pa_color),\
Attribute Is Visible (pa_color),Product Type,Product Visibility,Product categories,Title,\
Description,Status,Sale Price Dates To,glaze_batch
1,Mug,Holds tea.,product,0,M,8,,,instock,Color,Red|Sky Blue,yes,yes,variable,visible,\
Kitchen>Cups,mug-photo,A photo,publish,,early
2,,,product_variation,1,M-R,8,9,8,instock,Color,red,yes,yes,variable,,,,,publish,,
3,,,product_variation,1,M-B,10,10,7,onbackorder,Color,sky-blue,yes,yes,variable,,,,,publish,\
"January 31, 2020",
4,Vase,Holds roses.,product,0,V,30,30,,instock,Color,Green,no,yes,simple,catalog,\
"Pots, Urns &amp; Vases|Gifts",,,publish,,late
5,Jug,,product,0,J,18,18,,outofstock,Color,,no,no,simple,visible,Gifts,,,publish,,
6,Urn,,product,0,U,80,80,,instock,Color,,no,no,simple,visible,Gifts,,,pending,,
7,Pin,,product,0,P,1,1,,instock,Color,,no,no,simple,hidden,Gifts,,,publish,,
"""
WEBTOFFEE = """\
post_title,post_parent,ID,post_content,post_status,post_password,sku,stock,manage_stock,\
regular_price,sale_price,stock_status,sale_price_dates_to,tax:product_type,tax:product_visibility,\
tax:product_cat,meta:trade_price,attribute:pa_color,attribute_data:pa_color,\
meta:attribute_pa_color,attribute:Factory,attribute_data:Factory
Mug,,1,Holds tea.,publish,,M,,no,9,5,instock,,variable,featured,Kitchen > Cups,3,Red|Sky Blue,\
0|1|1,,Acme,1|0|0
Mug - Red,1,2,,publish,,M-R,4,yes,9,8,instock,,,,,3,,,red,,
Mug - Sky Blue,1,3,,publish,,M-B,,no,10,,instock,,,,,3,,,sky-blue,,
Vase,,4,Holds roses.,publish,,V,0,no,30,20,instock,2020-01-31,Simple,exclude-from-search,\
"Pots, Urns & Vases|Gifts",9,Green,0|1|0,,Acme,1|0|0
Jug,,5,,publish,,J,0,yes,18,,outofstock,,simple,outofstock,Gifts,6,,,,,
Urn,,6,,publish,sesame,U,,no,80,,instock,,simple,,Gifts,20,,,,,
Pin,,7,,publish,,P,,no,1,,instock,,simple,exclude-from-search|exclude-from-catalog,Gifts,,,,,,
"""
DATABASE = """\
ID,post_title,post_status,post_type,post_parent,_sku,_regular_price,_sale_price,\
_sale_price_dates_to,_stock_status,attribute_pa_color,_edit_lock
1,Mug,publish,product,0,M,,,,instock,,a
2,Mug - red,publish,product_variation,1,M-R,9,8,4102444800,instock,red,b
3,Mug - blue,publish,product_variation,1,M-B,10,7,1580428800,instock,blue,a
4,Vase,publish,product,0,V,30,,0,instock,,b
5,Jug,publish,product,0,J,18,,,outofstock,,a
6,Urn,future,product,0,U,,,,instock,,b
7,Urn - red,publish,product_variation,6,U-R,80,,,instock,red,b
8,vase-photo,inherit,attachment,4,,,,,,,
"""
GROUPS = """\
ID,Type,SKU,Name,Published,Visibility in catalog,Description,Regular price,Categories,\
Grouped products
1,grouped,,Feed,1,visible,For ferns.,,Food,"id:2, F5, id:4"
2,simple,F1,Feed 1 l,1,hidden,,5,Uncategorized,
3,simple,F5,Feed 5 l,1,hidden,A can.,20,Bulk,
4,simple,F9,Feed 9 l,-1,hidden,,30,,
5,grouped,,Soil,-1,visible,,,Earth,id:6
6,simple,S1,Soil 1 l,1,hidden,,3,,
7,grouped,,Sand,1,hidden,,,Earth,id:8
8,simple,S2,Sand 1 l,1,hidden,,2,,
"""


def cells(catalogue, *names):
    return [tuple(catalogue.row(row)[name] for name in names) for row in range(len(catalogue))]


@pytest.mark.parametrize(
    ("export", "headers"),
    [
        (ALL_EXPORT, ["Title", "Content", "Regular Price", "Product categories"]),
        (WEBTOFFEE, ["post_title", "post_content", "regular_price", "tax:product_cat"]),
    ],
    ids=["all export", "webtoffee"],
)
def test_a_plugins_export_is_read_as_woocommerces_own(read, export, headers):
    catalogue = read(export)
    assert list(catalogue.columns) == [*headers, "Color"]
    assert cells(catalogue, *catalogue.columns) == [
        ("Mug", "Holds tea.", "8", "Cups", "Red"),
        ("Mug", "Holds tea.", "10", "Cups", "Sky Blue"),
        ("Vase", "Holds roses.", "30", "Pots, Urns & Vases, Gifts", "Green"),
    ]
    labels = [column.label for column in catalogue.columns.values()]
    assert labels == ["name", "description", "price", "category", "color"]
    assert set(catalogue.columns[headers[3]].values) == {"Cups", "Pots, Urns & Vases", "Gifts"}
    assert (catalogue.options, catalogue.products.tolist()) == (("Color",), [0, 0, 1])
    assert catalogue.unavailable == ("Jug",)


def test_a_dump_of_the_database_is_read(read):
    catalogue = read(DATABASE)
    assert list(catalogue.columns) == ["post_title", "_regular_price", "Color"]
    assert cells(catalogue, *catalogue.columns) == [
        ("Mug", "8", "red"),
        ("Mug", "10", "blue"),
        ("Vase", "30", ""),
    ]
    assert catalogue.identifiers(1) == {"ID": "3", "_sku": "M-B"}
    assert catalogue.unavailable == ("Jug",)
    assert catalogue.omissions.rows["_stock_status is outofstock"] == 1


def test_a_variation_that_leaves_an_attribute_open_comes_in_each_value(read):
    catalogue = read(WEBTOFFEE.replace(",sky-blue,", ",,"))
    assert cells(catalogue, "regular_price", "Color")[1:3] == [("10", "Red"), ("10", "Sky Blue")]


def test_ids_and_headers_that_a_spreadsheet_has_changed_are_read(read):
    changed = WEBTOFFEE.replace("Red,1,2,", "Red,1.0,2,").replace("_data:", " Data:")
    catalogue = read(changed.replace("attribute_pa_color", "Attribute Pa Color"))
    assert list(catalogue.row(0).values()) == ["Mug", "Holds tea.", "8", "Cups", "Red"]


def test_a_product_with_no_title_is_not_offered(read):
    assert cells(read(DATABASE.replace("4,Vase,", "4,,")), "post_title") == [("Mug",), ("Mug",)]


def test_an_attribute_may_share_its_name_with_a_column(read):
    catalogue = read(ALL_EXPORT.replace(",Color,", ",Content,"))
    assert cells(catalogue, "Content", "Content option")[0] == ("Holds tea.", "Red")


def test_a_task_file_names_columns_as_the_export_does(read):
    rows = {"Stock Status": ["instock", "outofstock"]}
    catalogue = read(ALL_EXPORT, shown=["glaze_batch"], hidden=["Content"], rows=rows)
    assert cells(catalogue, "Title", "glaze_batch") == [
        ("Mug", "early"),
        ("Vase", "late"),
        ("Jug", ""),
    ]
    assert "Content" not in catalogue.columns


def test_a_model_is_restocked_from_a_plugins_export(make_model, tmp_path):
    model = make_model(WEBTOFFEE)
    today = tmp_path / "today.csv"
    today.write_text(WEBTOFFEE.replace("0,yes,18,,outofstock", "3,yes,18,15,instock"))
    catalogue = restock(model, today).catalogue
    assert cells(catalogue, "post_title", "regular_price")[2:] == [("Vase", "30"), ("Jug", "15")]


def test_hidden_members_of_a_group_on_show_are_offered(read):
    catalogue = read(GROUPS)
    assert cells(catalogue, "Name", "Description", "Categories") == [
        ("Feed 1 l", "For ferns.", "Food"),
        ("Feed 5 l", "A can.", "Bulk"),
    ]
    assert catalogue.unavailable == ()


@pytest.mark.parametrize(
    "members",
    ["2|3", "A|B", "a:2:{i:0;i:2;i:1;i:3;}", "Pot &#8211; 2.5&#8243;|~||~|Pot 2&#215;4|~|Pot lid"],
)
def test_a_plugin_lists_a_groups_members_in_several_ways(read, members):
    catalogue = read(
        "ID,Product Name,Post Type,Type,Sku,Visibility,Grouped products,Regular Price,Price\n"
        f"1,Pot,product,grouped,,visible,{members},,4||6\n"
        '2,"Pot - 2.5""",product,simple,A,hidden,,4,4||4\n'
        "3,Pot 2x4,product,simple,B,hidden,,6,6\n"
        '4,"Pot - 25""",product,simple,C,hidden,,40,40\n'
        "5,Pot lid,product,simple,D,hidden,,1,1\n"
        "6,Pot lid,product,simple,E,hidden,,2,2\n"
    )
    assert cells(catalogue, "Product Name", catalogue.price) == [
        ('Pot - 2.5"', "4"),
        ("Pot 2x4", "6"),
    ]


def test_a_quote_that_php_left_single_is_read(read):
    catalogue = read(ALL_EXPORT.replace("late", r'"{""html"":""<a id=\"top\">""}"'))
    assert cells(catalogue, "Title", "Regular Price")[2] == ("Vase", "30")


@pytest.mark.parametrize(
    ("export", "message"),
    [
        ("Title,Post Type,Status\nMug,product,publish\n", "without the regular price; export"),
        ("ID,post_status,regular_price\n2,publish,9\n", "without the products' titles"),
        ("post_title,tax:product_type,price\nMug,variable,9\n", "without the parent ID"),
        (DATABASE.replace("attribute_pa_color", "shade"), "without the attributes"),
        (DATABASE.replace("1580428800", "03/04/2027"), "'03/04/2027', is not written as"),
        (DATABASE.replace("_edit_lock", "_regular_price"), "duplicate column names"),
    ],
    ids=["price", "title", "parent", "attributes", "date", "two prices"],
)
def test_an_export_that_cannot_be_read_safely_is_refused(read, export, message):
    with pytest.raises(ValueError, match=message):
        read(export)


def test_other_posts_are_a_plain_table(read):
    catalogue = read("post_title,post_type,Area,Price\nMill,home,north,9\nBarn,home,south,7\n")
    assert cells(catalogue, "Area", "Price") == [("north", "9"), ("south", "7")]


def test_a_header_that_starts_with_an_underscore_is_withheld(kayaks):
    more = {"_hull": ["flat", "round"] * 2}
    assert "_hull" not in kayaks(more).columns
    assert "_hull" in kayaks(more, shown=["_hull"]).columns


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("[vc_row][vc_column width='1/2']Light.[/vc_column][/vc_row]", "Light."),
        ("[caption id='a1']<img src='a.jpg'> Side view[/caption]<p>Light.</p>", "Light."),
        ("Light. [gallery] [quote]And fast.[/quote] [divider /]", "Light. And fast."),
        ("Light [sic] and fast [2 seats] [LIMIT 1]", "Light [sic] and fast [2 seats] [LIMIT 1]"),
    ],
)
def test_shortcodes_are_not_spoken(kayaks, written, spoken):
    catalogue = kayaks({"Description": [written, "Wide.", "Long.", "Short."]})
    assert catalogue.row(0)["Description"] == spoken
