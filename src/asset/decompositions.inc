/* Made by tools/decompositions.py. composed[i] is bases[i] followed by marks[accents[i] - '`']. */

static const uint16_t composed[] =
    u"ÀÁÂÃÄÅÇÈÉÊËÌÍÎÏÑÒÓÔÕÖÙÚÛÜÝàáâãäåçèéêëìíîïñòóôõöùúûüýÿĀāĂăĄąĆćĈĉĊ"
    u"ċČčĎďĒēĔĕĖėĘęĚěĜĝĞğĠġĢģĤĥĨĩĪīĬĭĮįİĴĵĶķĹĺĻļĽľŃńŅņŇňŌōŎŏŐőŔŕŖŗŘřŚś"
    u"ŜŝŞşŠšŢţŤťŨũŪūŬŭŮůŰűŲųŴŵŶŷŸŹźŻżŽžƠơƯưǍǎǏǐǑǒǓǔǕǖǗǘǙǚǛǜǞǟǠǡǢǣǦǧǨǩǪ"
    u"ǫǬǭǮǯǰǴǵǸǹǺǻǼǽǾǿȀȁȂȃȄȅȆȇȈȉȊȋȌȍȎȏȐȑȒȓȔȕȖȗȘșȚțȞȟȦȧȨȩȪȫȬȭȮȯȰȱȲȳΆΈΉΊ"
    u"ΌΎΏΐΪΫάέήίΰϊϋόύώϓϔЀЁЃЇЌЍЎЙйѐёѓїќѝўѶѷӁӂӐӑӒӓӖӗӚӛӜӝӞӟӢӣӤӥӦӧӪӫӬӭӮӯӰӱ"
    u"ӲӳӴӵӸӹḀḁḂḃḄḅḆḇḈḉḊḋḌḍḎḏḐḑḒḓḔḕḖḗḘḙḚḛḜḝḞḟḠḡḢḣḤḥḦḧḨḩḪḫḬḭḮḯḰḱḲḳḴḵḶḷḸḹ"
    u"ḺḻḼḽḾḿṀṁṂṃṄṅṆṇṈṉṊṋṌṍṎṏṐṑṒṓṔṕṖṗṘṙṚṛṜṝṞṟṠṡṢṣṤṥṦṧṨṩṪṫṬṭṮṯṰṱṲṳṴṵṶṷṸṹ"
    u"ṺṻṼṽṾṿẀẁẂẃẄẅẆẇẈẉẊẋẌẍẎẏẐẑẒẓẔẕẖẗẘẙẛẠạẢảẤấẦầẨẩẪẫẬậẮắẰằẲẳẴẵẶặẸẹẺẻẼẽẾ"
    u"ếỀềỂểỄễỆệỈỉỊịỌọỎỏỐốỒồỔổỖỗỘộỚớỜờỞởỠỡỢợỤụỦủỨứỪừỬửỮữỰựỲỳỴỵỶỷỸỹἀἁἂἃἄ"
    u"ἅἆἇἈἉἊἋἌἍἎἏἐἑἒἓἔἕἘἙἚἛἜἝἠἡἢἣἤἥἦἧἨἩἪἫἬἭἮἯἰἱἲἳἴἵἶἷἸἹἺἻἼἽἾἿὀὁὂὃὄὅὈὉὊ"
    u"ὋὌὍὐὑὒὓὔὕὖὗὙὛὝὟὠὡὢὣὤὥὦὧὨὩὪὫὬὭὮὯὰὲὴὶὸὺὼᾀᾁᾂᾃᾄᾅᾆᾇᾈᾉᾊᾋᾌᾍᾎᾏᾐᾑᾒᾓᾔᾕᾖᾗᾘᾙ"
    u"ᾚᾛᾜᾝᾞᾟᾠᾡᾢᾣᾤᾥᾦᾧᾨᾩᾪᾫᾬᾭᾮᾯᾰᾱᾲᾳᾴᾶᾷᾸᾹᾺᾼ῁ῂῃῄῆῇῈῊῌ῍῎῏ῐῑῒῖῗῘῙῚ῝῞῟ῠῡῢῤῥῦῧῨ"
    u"ῩῪῬ῭ῲῳῴῶῷῸῺῼがぎぐげござじずぜぞだぢづでどばぱびぴぶぷべぺぼぽゔゞガギグゲゴザジズゼゾダヂヅデドバパビピブプベペボポ"
    u"ヴヷヸヹヺヾ";

static const uint16_t bases[] =
    u"AAAAAACEEEEIIIINOOOOOUUUUYaaaaaaceeeeiiiinooooouuuuyyAaAaAaCcCcC"
    u"cCcDdEeEeEeEeEeGgGgGgGgHhIiIiIiIiIJjKkLlLlLlNnNnNnOoOoOoRrRrRrSs"
    u"SsSsSsTtTtUuUuUuUuUuUuWwYyYZzZzZzOoUuAaIiOoUuÜüÜüÜüÜüÄäȦȧÆæGgKkO"
    u"oǪǫƷʒjGgNnÅåÆæØøAaAaEeEeIiIiOoOoRrRrUuUuSsTtHhAaEeÖöÕõOoȮȯYyΑΕΗΙ"
    u"ΟΥΩϊΙΥαεηιϋιυουωϒϒЕЕГІКИУИиеегікиуѴѵЖжАаАаЕеӘәЖжЗзИиИиОоӨөЭэУуУу"
    u"УуЧчЫыAaBbBbBbÇçDdDdDdDdDdĒēĒēEeEeȨȩFfGgHhHhHhHhHhIiÏïKkKkKkLlḶḷ"
    u"LlLlMmMmMmNnNnNnNnÕõÕõŌōŌōPpPpRrRrṚṛRrSsSsŚśŠšṢṣTtTtTtTtUuUuUuŨũ"
    u"ŪūVvVvWwWwWwWwWwXxXxYyZzZzZzhtwyſAaAaÂâÂâÂâÂâẠạĂăĂăĂăĂăẠạEeEeEeÊ"
    u"êÊêÊêÊêẸẹIiIiOoOoÔôÔôÔôÔôỌọƠơƠơƠơƠơƠơUuUuƯưƯưƯưƯưƯưYyYyYyYyααἀἁἀ"
    u"ἁἀἁΑΑἈἉἈἉἈἉεεἐἑἐἑΕΕἘἙἘἙηηἠἡἠἡἠἡΗΗἨἩἨἩἨἩιιἰἱἰἱἰἱΙΙἸἹἸἹἸἹοοὀὁὀὁΟΟὈ"
    u"ὉὈὉυυὐὑὐὑὐὑΥὙὙὙωωὠὡὠὡὠὡΩΩὨὩὨὩὨὩαεηιουωἀἁἂἃἄἅἆἇἈἉἊἋἌἍἎἏἠἡἢἣἤἥἦἧἨἩ"
    u"ἪἫἬἭἮἯὠὡὢὣὤὥὦὧὨὩὪὫὬὭὮὯααὰαάαᾶΑΑΑΑ¨ὴηήηῆΕΗΗ᾿᾿᾿ιιϊιϊΙΙΙ῾῾῾υυϋρρυϋΥ"
    u"ΥΥΡ¨ὼωώωῶΟΩΩかきくけこさしすせそたちつてとははひひふふへへほほうゝカキクケコサシスセソタチツテトハハヒヒフフヘヘホホ"
    u"ウワヰヱヲヽ";

static const char accents[] =
    "`abcgiu`abg`abgc`abcg`abga`abcgiu`abg`abgc`abcg`abgagddeevvaabbf"
    "fkkkkddeeffvvkkbbeeffuubbccddeevvfbbuuaauukkaauukkddeejjaauukkaa"
    "bbuukkuukkccddeeiijjvvbbbbgaaffkkppppkkkkkkkkddaakk``ddddddkkkkv"
    "vddkkkaa``aaaaaallmmllmmllmmllmmllmmllmmttttkkffuuddddffddddaaaa"
    "aaaaggaaaaaggaaaag`gaga`eee`gaga`elleeeeggeeggggggddggggggggddgg"
    "jjggggssffqqzzaaffqqzzuuww``aawwyyeeffddffqqgguuxxyyaaaaqqzzqqdd"
    "zzwwaaffqqffqqzzwwaagg``aaaaffffqqddzzffqqffffffffqqzzwwrryywwaa"
    "ggccqq``aaggffqqffggffbbqqzzzgiifqqhhaa``hhccbbaa``hhcceeqqhhcca"
    "a``hhccbbhhqqqqhhaa``hhccbbaa``hhccqqqqhhaa``hhccqq``qqhhccno``a"
    "a{{no``aa{{no``aano``aano``aa{{no``aa{{no``aa{{no``aa{{no``aano`"
    "`aano``aa{{o`a{no``aa{{no``aa{{```````||||||||||||||||||||||||||"
    "||||||||||||||||||||||ed|||{|ed`|{|||{|``|`a{ed`{{ed``a{ed`no{{e"
    "d`o`|||{|``|}}}}}}}}}}}}}}}}~}~}~}~}~}}}}}}}}}}}}}}}}}}~}~}~}~}~"
    "}}}}}}";

static const uint16_t marks[] =
    u"\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u0309\u030A\u030B\u030C\u030F\u0311\u0313\u0314"
    u"\u031B\u0323\u0324\u0325\u0326\u0327\u0328\u032D\u032E\u0330\u0331\u0342\u0345\u3099\u309A";
