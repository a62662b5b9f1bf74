//! Items, stock, customers, employees and their pay.

use std::ops::RangeInclusive;

use fastrand::Rng;
use rusqlite::{Connection, Result, params};

use crate::values::{LAST_DAY, chance, dollars, flag, pick, weighted, yyyymmdd};

const STORES: RangeInclusive<u32> = 101..=108;
const CUSTOMERS: i32 = 600;

/// A category, its vendor, and its products with their prices in dollars.
type Category = (&'static str, u32, [(&'static str, u32); 4]);
const CATEGORIES: [Category; 5] = [
    ("KIT", 501, [("Skillet", 39), ("Chef's knife", 54), ("Kettle", 32), ("Cutting board", 18)]),
    ("BED", 502, [("Duvet", 89), ("Pillow", 24), ("Sheet set", 58), ("Throw blanket", 42)]),
    ("BTH", 503, [("Bath towel", 16), ("Bath mat", 21), ("Soap dispenser", 11), ("Robe", 49)]),
    ("LGT", 504, [("Desk lamp", 36), ("Floor lamp", 95), ("Pendant light", 74), ("Lantern", 27)]),
    ("GDN", 505, [("Planter", 19), ("Watering can", 14), ("Pruner", 23), ("Deck chair", 68)]),
];
/// Each product line with its price in percent of the basic one.
const LINES: [(&str, u32); 3] = [("Everyday", 100), ("Classic", 140), ("Signature", 210)];
const IMPORTER: u32 = 506;

const GIVEN_NAMES: [&str; 20] = [
    "Ava", "Ben", "Chloe", "Daniel", "Elena", "Farid", "Grace", "Hugo", "Imani", "Jisoo", "Kenji", "Lucia",
    "Minjun", "Nora", "Omar", "Priya", "Quinn", "Rosa", "Sam", "Tomas",
];
const FAMILY_NAMES: [&str; 16] = [
    "Adams", "Baker", "Chen", "Diaz", "Evans", "Fischer", "Garcia", "Hassan", "Ito", "Kim", "Larsen",
    "Moreau", "Novak", "Okafor", "Park", "Singh",
];

pub struct Item {
    pub id: u32,
    pub cents: u32,
}

pub struct Customer {
    pub id: i32,
    pub joined: i32,
    pub discount_percent: u32,
}

pub struct Clerk {
    pub id: u32,
    pub store: u32,
}

pub struct Masters {
    pub items: Vec<Item>,
    /// In the order in which they joined.
    pub customers: Vec<Customer>,
    pub clerks: Vec<Clerk>,
}

pub fn fill(shop: &Connection, rng: &mut Rng) -> Result<Masters> {
    Ok(Masters { items: items(shop, rng)?, customers: customers(shop, rng)?, clerks: employees(shop, rng)? })
}

fn items(shop: &Connection, rng: &mut Rng) -> Result<Vec<Item>> {
    let mut add_item = shop.prepare("INSERT INTO ITEM_MST VALUES (?, ?, ?, ?, ?, ?, ?)")?;
    let mut add_stock = shop.prepare("INSERT INTO STOCK VALUES (?, ?, ?, ?)")?;
    let mut items = Vec::new();
    for (category, vendor, products) in CATEGORIES {
        for (product, price) in products {
            for (line, percent) in LINES {
                let id = 3001 + items.len() as u32;
                let cents = price * percent / 100 * 100 + 90;
                let cost = cents * rng.u32(45..65) / 100;
                let vendor = if percent > 200 { IMPORTER } else { vendor };
                let name = format!("{product}, {line}");
                let on_sale = flag(rng, 90);
                add_item.execute(params![
                    id,
                    name,
                    category,
                    vendor,
                    dollars(cents),
                    dollars(cost),
                    on_sale
                ])?;
                for store in STORES {
                    let on_hand = if on_sale == "Y" { rng.u32(..120) } else { 0 };
                    add_stock.execute(params![store, id, on_hand, yyyymmdd(LAST_DAY - rng.i32(0..45))])?;
                }
                items.push(Item { id, cents });
            }
        }
    }
    Ok(items)
}

/// A name and an email address.
fn person(rng: &mut Rng, number: impl std::fmt::Display) -> (String, String) {
    let (given, family) = (pick(rng, &GIVEN_NAMES), pick(rng, &FAMILY_NAMES));
    (format!("{given} {family}"), format!("{given}.{family}{number}@example.com").to_lowercase())
}

fn customers(shop: &Connection, rng: &mut Rng) -> Result<Vec<Customer>> {
    let mut add = shop.prepare("INSERT INTO CUST_MST VALUES (?, ?, ?, ?, ?, ?, ?, ?)")?;
    (0..CUSTOMERS)
        .map(|index| {
            let id = 20_001 + index;
            let (name, email) = person(rng, index + 1);
            // 555-0100 to 555-0199 are reserved for fiction.
            let phone = format!("{}-555-01{:02}", pick(rng, &[212, 312, 404, 503, 512, 617]), rng.u32(..100));
            let phone = chance(rng, 88).then_some(phone);
            let born = chance(rng, 70).then(|| yyyymmdd(-rng.i32(8_000..25_000)));
            let (grade, discount_percent) =
                weighted(rng, &[(("G1", 0), 65), (("G2", 5), 25), (("G3", 10), 10)]);
            let joined = index * 3 - 1_100;
            add.execute(params![id, name, email, phone, born, grade, flag(rng, 55), yyyymmdd(joined)])?;
            Ok(Customer { id, joined, discount_percent })
        })
        .collect()
}

fn employees(shop: &Connection, rng: &mut Rng) -> Result<Vec<Clerk>> {
    let mut add_employee = shop.prepare("INSERT INTO EMP_MST VALUES (?, ?, ?, ?, ?, ?)")?;
    let mut add_pay = shop.prepare("INSERT INTO PAYROLL VALUES (?, ?, ?, ?, ?)")?;
    let mut clerks = Vec::new();
    let posts =
        STORES.flat_map(|store| ["SAL", "SAL", "SAL", "LOG", "FIN"].map(|department| (store, department)));
    for (id, (store, department)) in (7001..).zip(posts) {
        let (name, email) = person(rng, id);
        add_employee.execute(params![id, name, email, department, store, yyyymmdd(-rng.i32(10..540))])?;
        let starting_salary = rng.u32(3_100..5_600) * 100;
        for (year, salary) in [(2025, starting_salary), (2026, starting_salary / 100 * 103)] {
            for month in 1..=12 {
                let bonus = if month == 12 { salary * rng.u32(20..60) / 100 } else { 0 };
                let net = (salary + bonus) * 78 / 100;
                let period = format!("{year}{month:02}");
                add_pay.execute(params![id, period, dollars(salary), dollars(bonus), dollars(net)])?;
            }
        }
        if department == "SAL" {
            clerks.push(Clerk { id, store });
        }
    }
    Ok(clerks)
}
